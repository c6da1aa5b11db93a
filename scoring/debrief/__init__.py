"""What the debrief computes from the hidden outcomes: groups, the crowd, bias and variance."""
