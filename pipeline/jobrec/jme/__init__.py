"""JME: one space for users and jobs, learned from behaviours and stated wishes (Saito and Sugiyama)."""
