"""The default estimator: small networks that weigh what the pre-trained models heard."""
