"""`earmark reproduce`: the thesis's Chapter 4 and Appendix A, measured again."""
