"""The thinc side of the model: voters, their parts, the committee and its optimizer."""
