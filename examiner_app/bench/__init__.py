"""The examiner's tools for enhancing, superimposing, aligning and measuring pictures of writing, without Qt."""
