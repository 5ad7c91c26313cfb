"""From a performance to keyframes."""
