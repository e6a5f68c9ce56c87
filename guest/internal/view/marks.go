package view

import "airlock/guest/internal/page"

// Number is that of a node's ref, or zero.
func (r *Refs) Number(n *page.Node) int { return r.byNode[n] }
