//! Support for the tests of tapproof: conformance suite and throwaway homes.
