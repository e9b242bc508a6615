"""What the examiner does to pictures of writing: enhancing, superimposing, aligning and measuring. No Qt here."""
