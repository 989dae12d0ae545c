"""Predicting word correct from GESI or another index, and measuring the error of the prediction."""
