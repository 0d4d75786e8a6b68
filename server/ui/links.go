package ui

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
)

// maxPermalink keeps a link below what proxies accept.
const maxPermalink = 6000

// link returns the address of a page with parameters given as name, value, name, value. Empty and zero
// ones are left out. A subject is always a parameter, because a path cannot hold a name such as "..".
func link(page string, parameters ...any) string {
	return address("/ui/"+page, url.Values{}, parameters...)
}

// here returns the address of the current view with some parameters changed.
func (r *request) here(parameters ...any) string {
	return address(r.Request().URL.Path, maps.Clone(r.form), parameters...)
}

// permalink returns an address that repeats a submitted form, or "" if it would be too long.
func (r *request) permalink() string {
	if whole := r.here(); len(whole) <= maxPermalink {
		return whole
	}
	return ""
}

func address(path string, query url.Values, parameters ...any) string {
	for i := 0; i < len(parameters); i += 2 {
		if name, value := fmt.Sprint(parameters[i]), parameters[i+1]; value == "" || value == 0 {
			query.Del(name)
		} else {
			query.Set(name, fmt.Sprint(value))
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

// pager is the current part of a long list, and the way to the others.
type pager struct {
	// First and Last count from 1.
	First, Last, Total int
	Previous, Next     string
}

// pager reads the page parameter. One past the end means the last page.
func (r *request) pager(total, size int) pager {
	last := max(1, (total+size-1)/size)
	page := min(max(r.number("page"), 1), last)
	p := pager{First: (page-1)*size + 1, Last: min(page*size, total), Total: total}
	if page > 1 {
		p.Previous = r.here("page", page-1)
	}
	if page < last {
		p.Next = r.here("page", page+1)
	}
	return p
}

func onPage[T any](items []T, p pager) []T { return items[p.First-1 : p.Last] }
