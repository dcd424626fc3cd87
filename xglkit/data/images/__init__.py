"""Images, whose features are patches or superpixels."""
