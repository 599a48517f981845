"""Chat servers' questions, put to the policy and answered in each server's own terms."""
