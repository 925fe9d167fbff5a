"""How a reply changes what is known, the belief and the user's vector."""
