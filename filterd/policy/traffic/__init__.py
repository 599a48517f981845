"""What live traffic shows and no single message does: campaigns and floods."""
