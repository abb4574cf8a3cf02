---
# Nothing is set yet.
