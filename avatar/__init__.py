"""Pictures in, face sets out."""
