"""What may leave the machine: the screening, the manifest, the two gates and the job that is the one way out."""
