"""What a folder of marks keeps in .buquan/, and how the folders of earlier releases are taken over."""
