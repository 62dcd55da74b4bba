"""What a site holds, in the words that people use for it: its things, and what each route gives and takes."""
