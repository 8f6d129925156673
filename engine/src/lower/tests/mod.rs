//! Fields on the tape against a naive evaluator.
