PLACES = {}
