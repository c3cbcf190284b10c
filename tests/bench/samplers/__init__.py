"""The comparison of bayescat with CmdStan, nutpie and NumPyro."""
