"""The handoffs as a whole: the inbox, the columns, like work, the audit and their pruning."""
