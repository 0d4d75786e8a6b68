package main

func Example() {
	main()
	// Output:
	// 1. A registry starts on an embedded database.
	// 2. A producer registers UserBehavior and writes a record.
	//    The record carries schema ID 1 and 20 bytes of data.
	// 3. The next version is judged before it is deployed.
	//    No change: compatible
	//    Add channel with a default: migration-required
	//    Make score a float: incompatible
	//      UserBehavior.score (type-changed, double to float)
	//    A producer that tries it anyway cannot start.
	// 4. The registry restarts, and a consumer with the newer struct reads the old record.
	//    {UserID:42 Category:books Score:0.1 TS:1700000000 Channel:web}
}
