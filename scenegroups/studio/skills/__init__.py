"""The steps that the studio's flows share. Importing a module registers its skills."""
