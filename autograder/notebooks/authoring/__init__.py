"""The instructor's side: from solution/<name>/ to a built homework. Students do not get this folder."""
