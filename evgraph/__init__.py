"""Turn text into events, chains and tables of incidents, with explicit factor graphs.

Names are loaded on use, so that importing evgraph imports neither JAX nor spaCy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
