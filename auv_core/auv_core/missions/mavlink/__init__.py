"""MAVLink missions, as ArduSub flies them, and the files in which ground stations keep them."""
