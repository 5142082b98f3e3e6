"""Everything that is generated from solution/, and the proof that it is sound."""
