"""The joint model of Lu and Ng (2017): triggers, anaphoricity and antecedents in one graph."""
