"""From texts and a schema to a trained pipeline, by asking a teacher."""
