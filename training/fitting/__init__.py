"""What is fitted after the network: the back end and the calibration, and their validation."""
