"""The names of countries and of some states, which are never a town's."""

_NAMES = """
    afghanistan africa albania algeria america angola antarctica argentina armenia asia australia
    austria azerbaijan bahamas bahrain bangladesh belarus belgium belize benin bhutan bolivia bosnia
    botswana brazil britain brunei bulgaria burkina_faso burma burundi cambodia cameroon canada chad
    chile china colombia congo costa_rica croatia cuba cyprus czech_republic dominican_republic
    ecuador egypt el_salvador england eritrea estonia ethiopia europe fiji finland france gabon
    gambia germany ghana greece guatemala guinea guyana haiti honduras hungary iceland india
    indonesia iran iraq ireland israel italy ivory_coast jamaica japan jordan kazakhstan kenya korea
    kosovo kuwait kyrgyzstan laos latvia lebanon liberia libya lithuania madagascar malawi malaysia
    maldives mali malta mauritania mexico moldova mongolia montenegro morocco mozambique myanmar
    namibia nepal netherlands new_zealand nicaragua niger nigeria north_korea northern_ireland
    norway oman pakistan palestine panama papua_new_guinea paraguay peru philippines poland portugal
    qatar romania russia rwanda samoa saudi_arabia scotland senegal serbia sierra_leone slovakia
    slovenia somalia south_africa south_korea south_sudan spain sri_lanka sudan sweden switzerland
    syria taiwan tajikistan tanzania thailand togo tonga tunisia turkey turkmenistan u.k. u.s.
    uganda uk ukraine united_arab_emirates united_kingdom united_states uruguay us usa uzbekistan
    vanuatu venezuela vietnam wales yemen zambia zimbabwe

    alabama alaska arizona arkansas california colorado connecticut delaware florida georgia hawaii
    idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan
    minnesota mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico
    north_carolina north_dakota ohio oklahoma oregon pennsylvania rhode_island south_carolina
    south_dakota tennessee texas utah vermont virginia west_virginia wisconsin wyoming

    alberta british_columbia manitoba new_brunswick newfoundland nova_scotia ontario saskatchewan
    new_south_wales northern_territory queensland south_australia tasmania western_australia
"""

REGIONS = frozenset(name.replace("_", " ") for name in _NAMES.split())
