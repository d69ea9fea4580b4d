"""LTI and each LMS's own services. LMS quirks live here and nowhere else."""
