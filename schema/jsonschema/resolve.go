package jsonschema

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
)

// place is a subschema and the resource that it is in.
type place struct {
	value *jsontree.Value
	base  *resource
}

// resolver finds what a $ref names, in one document and its imports.
type resolver struct {
	top *document
	// imported maps the names and $ids of all imports, direct or not. It is built on first use.
	imported map[string]*resource
	names    map[*document]string
	members  map[*jsontree.Value]*members
}

// metaschema stands in for the metaschemas of the drafts, of which it keeps only the type.
var metaschema, _ = readDocument(`{"type":["object","boolean"]}`, 2)

func (r *resolver) resolve(ref string, base *resource) (place, error) {
	address, fragment, _ := strings.Cut(ref, "#")
	target := base
	if address != "" {
		if target = r.resource(address, base); target == nil {
			if draftOf(address) != 0 {
				return place{metaschema.root, metaschema.top}, nil
			}
			return place{}, fmt.Errorf("the $ref %q names no reference of this schema: add a reference named %q (nothing is fetched)", ref, address)
		}
	}
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	found := r.within(target, fragment)
	if found.value == nil && address == "" {
		// Generators put an $id on every subschema and still mean the top of the file.
		found = r.within(target.document.top, fragment)
	}
	if found.value == nil {
		return place{}, fmt.Errorf("the $ref %q points to nothing", ref)
	}
	return found, nil
}

func (r *resolver) resource(address string, base *resource) *resource {
	absolute := join(base.id, address)
	if own := base.document.byID[absolute]; own != nil {
		return own
	}
	for _, direct := range base.document.imports {
		if direct.name == address {
			return direct.document.top
		}
	}
	r.indexImports()
	for _, name := range []string{absolute, join(r.names[base.document], address), join("", address)} {
		if found := r.imported[name]; found != nil {
			return found
		}
	}
	return nil
}

// indexImports goes breadth first, so that the nearest import has a name that several claim.
func (r *resolver) indexImports() {
	if r.imported != nil {
		return
	}
	r.imported, r.names = map[string]*resource{}, map[*document]string{r.top: ""}
	claim := func(name string, target *resource) {
		if r.imported[name] == nil {
			r.imported[name] = target
		}
	}
	for queue := []*document{r.top}; len(queue) > 0; queue = queue[1:] {
		for _, imported := range queue[0].imports {
			claim(join("", imported.name), imported.document.top)
			claim(join(queue[0].top.id, imported.name), imported.document.top)
			if _, seen := r.names[imported.document]; !seen {
				r.names[imported.document] = imported.name
				queue = append(queue, imported.document)
			}
		}
		for id, target := range queue[0].byID {
			claim(id, target)
		}
	}
}

var (
	pointerEscapes   = strings.NewReplacer("~1", "/", "~0", "~")
	otherDefinitions = map[string]string{"$defs": "definitions", "definitions": "$defs"}
)

// within finds an anchor or follows a JSON pointer.
func (r *resolver) within(base *resource, fragment string) place {
	at := place{base.root, base}
	if fragment == "" {
		return at
	}
	pointer, isPointer := strings.CutPrefix(fragment, "/")
	if !isPointer {
		return place{base.anchors[fragment], base}
	}
	for token := range strings.SplitSeq(pointer, "/") {
		next := r.child(at.value, pointerEscapes.Replace(token))
		if other, ok := otherDefinitions[token]; ok && next == nil {
			next = r.child(at.value, other)
		}
		if next == nil {
			return place{}
		}
		at = at.enter(next)
	}
	return at
}

func (r *resolver) child(v *jsontree.Value, token string) *jsontree.Value {
	if v.Kind == jsontree.Array {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(v.Items) {
			return &v.Items[i]
		}
		return nil
	}
	if r.members[v] == nil {
		r.members[v] = &members{object: v}
	}
	return r.members[v].get(token)
}

// enter returns the place of a value inside p.
func (p place) enter(v *jsontree.Value) place {
	if embedded := p.base.document.embedded[v]; embedded != nil {
		return place{v, embedded}
	}
	return place{v, p.base}
}

// scope lists the resources with dynamic anchors that were entered on the way to a subschema, innermost first.
// A subschema is compiled once for each scope, which turns every $dynamicRef into a plain $ref.
type scope struct {
	outer    *scope
	resource *resource
}

// bound returns the outermost place that has a dynamic anchor.
func (s *scope) bound(anchor string) (found place) {
	for ; s != nil; s = s.outer {
		if v := s.resource.dynamic[anchor]; v != nil {
			found = place{v, s.resource}
		}
	}
	return found
}

// extendedBy reports whether a resource has a dynamic anchor that s does not bind.
func (s *scope) extendedBy(r *resource) bool {
	for anchor := range r.dynamic {
		if s.bound(anchor).value == nil {
			return true
		}
	}
	return false
}
