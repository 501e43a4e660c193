"""What every node needs of rclpy."""
