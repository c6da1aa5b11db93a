"""waitress, made to stamp each request when it arrives and to refuse a body before it comes."""
