"""Simulated underwater vehicles: their bodies, thrusters and sensors."""
