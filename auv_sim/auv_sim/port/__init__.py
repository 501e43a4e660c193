"""The port task of Lesy, Anwar and Mercelis: a surface vessel among quays, obstacles and traffic."""
