"""Speed against peers (`make bench`), and the size and power studies (`make evidence`)."""
