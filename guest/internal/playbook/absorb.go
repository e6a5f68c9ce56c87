package playbook

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
)

// Absorb adds another sighting of the endpoint. What is already there wins, since a person may have
// written it, unless the endpoint is marked stale or changed and the page has just used it with success.
func (e *Endpoint) Absorb(seen *Endpoint) {
	// A form or a link only suggests what a real request shows.
	isFirstUse := e.LastWorked == "" && seen.LastWorked != "" && e.Source != ""
	renew := seen.LastWorked != "" && (e.Stale != "" || len(e.Changes) > 0)
	if renew {
		e.Stale, e.Changes = "", nil
	}
	if isFirstUse || e.Auth == "unknown" || e.Auth == "none" {
		e.Auth = seen.Auth
	}
	e.Effect, e.Source = cmp.Or(e.Effect, seen.Effect), cmp.Or(e.Source, seen.Source)
	if e.LastSeen == "" || e.Source == FromForm || e.Source == FromLink {
		e.Trigger = cmp.Or(e.Trigger, seen.Trigger)
	}
	e.LastSeen, e.LastWorked = max(e.LastSeen, seen.LastSeen), max(e.LastWorked, seen.LastWorked)
	e.Unanswered = seen.Unanswered || e.Unanswered && seen.LastWorked == ""
	e.Paging = cmp.Or(e.Paging, seen.Paging)
	e.Tokens = prose.AppendNew(e.Tokens, seen.Tokens...)
	for _, page := range seen.FormPages {
		if !slices.Contains(e.FormPages, page) && len(e.FormPages) < maxFormPages {
			e.FormPages = append(e.FormPages, page)
		}
	}
	for name, value := range seen.Headers {
		if _, known := e.Headers[name]; !known || renew {
			if e.Headers == nil {
				e.Headers = map[string]string{}
			}
			e.Headers[name] = value
		}
	}
	for _, param := range seen.Params {
		e.absorbParam(param, renew)
	}
	e.absorbBody(seen.Body, renew)
	// Of a step's POST only the constants were kept. Once the page sends it unasked, or the user has said that it only
	// reads, its other values are known too.
	isRead := seen.Effect == "read" && seen.LastWorked != ""
	if e.Effect == "write" && (isRead || e.Trigger != "" && seen.Trigger == "") && seen.Body != nil &&
		seen.Body.Default.Is(tree.Object) {
		e.Body.Default = tree.Overlay(seen.Body.Default, e.Body.Default)
	}
	if e.IsGet() {
		e.absorbGetEffect(seen)
	} else if isRead {
		e.Effect = seen.Effect
	}
	e.absorbResponse(seen.Response)
}

// absorbGetEffect keeps a GET that has been a write one. A list whose own address also takes commands, as
// /posts?empty=1 does, stays a read without their keys.
func (e *Endpoint) absorbGetEffect(seen *Endpoint) {
	alwaysActs := func(e *Endpoint) bool { return e.Effect == "write" && len(e.ActsWith) == 0 }
	if alwaysActs(e) || alwaysActs(seen) || len(e.ActsWith) > maxParams {
		e.Effect, e.ActsWith = "write", nil
		return
	}
	e.ActsWith = prose.AppendNew(slices.Clone(e.ActsWith), seen.ActsWith...)
	if seen.Effect == "read" && seen.LastWorked != "" && (len(seen.ActsWith) > 0 || !e.actsWith(seen.Query)) {
		e.Effect = "read"
	}
}

func (e *Endpoint) absorbParam(seen Param, renew bool) {
	if known := e.Param(seen.In, seen.Name); known != nil {
		known.Type, known.Label = cmp.Or(known.Type, seen.Type), cmp.Or(known.Label, seen.Label)
		known.Typed = known.Typed || seen.Typed
		if seen.Default != nil && (renew || seen.In == InForm && known.Default == nil) {
			known.Default = seen.Default
		}
		if len(known.Options) == 0 {
			known.Options = seen.Options
		}
		if len(known.OptionLabels) == 0 {
			known.OptionLabels = seen.OptionLabels
		}
		return
	}
	// A path parameter that is not known has been renamed by hand. A bare key that comes and goes is a cache-buster.
	if seen.In == InPath || seen.Type == TypeFlag || len(e.Params) >= maxParams {
		return
	}
	if !renew && seen.In != InForm { // the endpoint has done without it
		seen.Default, seen.Required = nil, false
	}
	e.Params = append(e.Params, seen)
	if seen.In == InQuery && !slices.Contains(e.Query, seen.Name) {
		e.Query = append(e.Query, seen.Name)
		slices.Sort(e.Query)
	}
}

func (e *Endpoint) absorbBody(seen *Body, renew bool) {
	if seen == nil {
		return
	}
	body := *cmp.Or(e.Body, seen)
	if renew {
		body.Kind, body.Document, body.Default = seen.Kind, seen.Document, seen.Default
	}
	body.Default, body.Shape = cmp.Or(body.Default, seen.Default), unite(body.Shape, seen.Shape)
	e.Body = &body
}

func (e *Endpoint) absorbResponse(seen *Response) {
	if seen == nil {
		return
	}
	response := *cmp.Or(e.Response, seen)
	response.ContentType = cmp.Or(response.ContentType, seen.ContentType)
	response.Shape = unite(response.Shape, seen.Shape)
	e.Response = &response
}

// unite leaves known as it was written unless seen widens it.
func unite(known, seen jsontext.Value) jsontext.Value {
	if len(seen) == 0 {
		return known
	}
	before := shape.Read(tree.From(known))
	after := shape.Union(before, shape.Read(tree.From(seen))).Notation()
	if after.String() == before.Notation().String() {
		return known
	}
	return after.Raw()
}

// clone copies the parts that Absorb changes in place.
func (e *Endpoint) clone() *Endpoint {
	copied := *e
	copied.Query, copied.Params, copied.Tokens = slices.Clone(e.Query), slices.Clone(e.Params), slices.Clone(e.Tokens)
	copied.Headers, copied.FormPages = maps.Clone(e.Headers), slices.Clone(e.FormPages)
	return &copied
}
