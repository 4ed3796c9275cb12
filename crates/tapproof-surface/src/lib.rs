//! The driver interface, and the loop that selects, acts, settles and verifies.
