"""Builds and scores the starter weights. The workflow `starter` of project.yml runs it."""
