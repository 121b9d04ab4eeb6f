"""Tables as people save them: a file becomes rows, rows become cells, cells become values."""
