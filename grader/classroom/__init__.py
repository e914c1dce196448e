"""Many submissions: from a platform's download to reports, an overview and a gradebook."""
