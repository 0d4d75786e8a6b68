package cli

type recordCommands struct {
	Migrate migrateCommand `cmd:"" help:"Rewrite stored records under another schema."`
	Encode  encodeCommand  `cmd:"" help:"Turn JSON Lines into framed records."`
	Decode  decodeCommand  `cmd:"" help:"Turn framed records or an Avro container file into JSON Lines."`

	Export     exportCommand     `cmd:"" help:"Write the whole registry as JSON Lines."`
	Import     importCommand     `cmd:"" help:"Copy an export or another registry into this one, with its IDs."`
	ReserveIDs reserveIDsCommand `cmd:"" name:"reserve-ids" help:"Keep the IDs up to a number from being given to new schemas."`
}
