"""Many runs of each learner, compared."""
