// Package sample is the generator's output for parcel.avsc. Tests use it, and one keeps it current.
package sample

//go:generate sh -c "go run ../../../cmd/registryd gen --package sample parcel.avsc > parcel.tmp && mv parcel.tmp parcel.gen.go"
