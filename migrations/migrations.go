// Package migrations embeds the golang-migrate files of both databases, under the same numbers.
// Each file can be run twice, so a version left dirty by another tool is safe to repeat.
package migrations

import "embed"

// Files holds the folders "postgres" and "sqlite".
//
//go:embed postgres/*.sql sqlite/*.sql
var Files embed.FS

// Latest is the number of the last migration, which is the database format of this release.
const Latest = 1
