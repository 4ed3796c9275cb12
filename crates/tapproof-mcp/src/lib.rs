//! Serves tapproof over the Model Context Protocol.
