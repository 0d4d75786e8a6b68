SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.refuse_id_reuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'an ID never names a second schema' USING ERRCODE = 'integrity_constraint_violation';
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.changes (
    revision bigint NOT NULL,
    token bigint NOT NULL,
    created_at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    version integer NOT NULL,
    schema_id integer NOT NULL,
    detail text NOT NULL,
    effect text NOT NULL
);
CREATE TABLE public.contexts (
    name text NOT NULL COLLATE pg_catalog."C",
    max_id integer NOT NULL,
    deleted boolean NOT NULL
);
CREATE TABLE public.head (
    singleton integer NOT NULL,
    revision bigint NOT NULL,
    token bigint NOT NULL,
    format integer NOT NULL,
    CONSTRAINT head_singleton_check CHECK ((singleton = 1))
);
CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);
CREATE TABLE public.schema_references (
    context text NOT NULL COLLATE pg_catalog."C",
    schema_id integer NOT NULL,
    "position" integer NOT NULL,
    name text NOT NULL,
    subject text NOT NULL,
    version integer NOT NULL
);
CREATE TABLE public.schemas (
    context text NOT NULL COLLATE pg_catalog."C",
    id integer NOT NULL,
    hash bytea NOT NULL,
    basis bigint NOT NULL,
    guid bytea,
    type text,
    metadata text,
    rule_set text,
    text bytea,
    CONSTRAINT schemas_hash_check CHECK ((length(hash) = 32)),
    CONSTRAINT schemas_id_check CHECK ((id >= 0))
);
CREATE TABLE public.settings (
    subject text NOT NULL COLLATE pg_catalog."C",
    config text,
    mode text NOT NULL
);
CREATE TABLE public.versions (
    subject text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    context text NOT NULL COLLATE pg_catalog."C",
    schema_id integer NOT NULL,
    deleted boolean NOT NULL,
    created_at bigint NOT NULL,
    actor text NOT NULL,
    source bytea,
    CONSTRAINT versions_version_check CHECK ((version > 0))
);
COPY public.changes (revision, token, created_at, actor, action, subject, version, schema_id, detail, effect) FROM stdin;
1	7114010701542651933	1798914971101	anonymous	register	money	1	1		{"contexts":[{"name":".","maxId":1}],"schemas":[{"context":".","id":1,"hash":"+ejZU5xK8Nx7mCLHgwsO9mGQkLEcrjYgk/YTmG3x/2k=","guid":"N0FTLImkN2Mq4wqkjSFQEQ==","type":"AVRO"}],"versions":[{"subject":"money","version":1,"context":".","id":1,"time":1798914971101,"actor":"anonymous"}]}
2	7597314570502560960	1798914971108	anonymous	register	:.staging:money	1	1		{"contexts":[{"name":".staging","maxId":1}],"schemas":[{"context":".staging","id":1,"hash":"+ejZU5xK8Nx7mCLHgwsO9mGQkLEcrjYgk/YTmG3x/2k=","guid":"N0FTLImkN2Mq4wqkjSFQEQ==","type":"AVRO"}],"versions":[{"subject":":.staging:money","version":1,"context":".staging","id":1,"time":1798914971108,"actor":"anonymous"}]}
3	6933654481781298074	1798914971115	anonymous	register	same-money	1	1		{"versions":[{"subject":"same-money","version":1,"context":".","id":1,"time":1798914971115,"actor":"anonymous"}]}
4	7480167646960666456	1798914971116	anonymous	register	orders	1	2		{"contexts":[{"name":".","maxId":2}],"schemas":[{"context":".","id":2,"hash":"XFhHxhHQWrvVCKg9thDGQFU5yAjWzjsSSXD/I6s1q7A=","basis":5967546147630241301,"guid":"ZSyAIQXoWBxrXXCl4VRkyw==","type":"AVRO","references":[{"name":"shop.Money","subject":"money","version":1}]}],"versions":[{"subject":"orders","version":1,"context":".","id":2,"time":1798914971116,"actor":"anonymous"}]}
5	8900833139247023748	1798914971122	anonymous	register	orders	2	3		{"contexts":[{"name":".","maxId":3}],"schemas":[{"context":".","id":3,"hash":"xuUJfFQR5liGa9RLpIiy08gnu6+LPfcsXD2lQzwtF48=","basis":5967546147630241301,"guid":"6ijNHHlhtN7V8cZKt8PV4w==","type":"AVRO","references":[{"name":"shop.Money","subject":"money","version":1}]}],"versions":[{"subject":"orders","version":2,"context":".","id":3,"time":1798914971122,"actor":"anonymous"}]}
6	4636341731667487138	1798914971124	anonymous	register	purged	1	4		{"contexts":[{"name":".","maxId":4}],"schemas":[{"context":".","id":4,"hash":"iQvyX07Bk1WaA8B7RIVqrbI+goZOpFZrrIejcHe7J5Q=","basis":5967546147630241301,"guid":"6RM7bQETWV2PojIJz6mVAw==","type":"AVRO","references":[{"name":"shop.Money","subject":"money","version":1}]}],"versions":[{"subject":"purged","version":1,"context":".","id":4,"time":1798914971124,"actor":"anonymous"}]}
7	751301230103896468	1798914971127	anonymous	register	:.gone:purged	1	1		{"contexts":[{"name":".gone","maxId":1}],"schemas":[{"context":".gone","id":1,"hash":"AsOoZvI7QkKL6c2OII5gAPFk+eelaiNBvNHPD9yfPq8=","guid":"FiQ/BAQqd1vwQotA0tcx3A==","type":"AVRO"}],"versions":[{"subject":":.gone:purged","version":1,"context":".gone","id":1,"time":1798914971127,"actor":"anonymous"}]}
8	3021506248829341928	1798914971134	anonymous	register	money.proto	1	5		{"contexts":[{"name":".","maxId":5}],"schemas":[{"context":".","id":5,"hash":"7sQvfk1lBZlmgKn3istyo6r2cFqLo+cN/gSm892xTq8=","guid":"vkhCD/BWxwF3sB0c7q20gw==","type":"PROTOBUF"}],"versions":[{"subject":"money.proto","version":1,"context":".","id":5,"time":1798914971134,"actor":"anonymous"}]}
9	6561101190702530359	1798914971137	anonymous	register	payments	1	6		{"contexts":[{"name":".","maxId":6}],"schemas":[{"context":".","id":6,"hash":"0ahcfSn/KagMcOGlah+DW9UfkHih/n66qbPHo/yBtCM=","basis":8531892980874048111,"guid":"bfXT7v82WaYT5wseOUH0bA==","type":"PROTOBUF","references":[{"name":"money.proto","subject":"money.proto","version":1}]}],"versions":[{"subject":"payments","version":1,"context":".","id":6,"time":1798914971137,"actor":"anonymous"}]}
10	2263264063632918997	1798914971153	anonymous	register	address	1	7		{"contexts":[{"name":".","maxId":7}],"schemas":[{"context":".","id":7,"hash":"+KkWPqkxeKvN+xd47BKyh5PcVM365zHaqVAQOUpPEaY=","guid":"Fwvj+DOqNwkEfWdU9iRCyA==","type":"JSON"}],"versions":[{"subject":"address","version":1,"context":".","id":7,"time":1798914971153,"actor":"anonymous"}]}
11	391972464590293970	1798914971154	anonymous	register	customers	1	8		{"contexts":[{"name":".","maxId":8}],"schemas":[{"context":".","id":8,"hash":"Ue7oRUm9YQ4jP+oivbY3VkAqDOLY6svgLVzRpzUYqkQ=","basis":-6483369080257334717,"guid":"iERpIpE1YXIPuh7jRmzoyA==","type":"JSON","references":[{"name":"address.json","subject":"address","version":1}]}],"versions":[{"subject":"customers","version":1,"context":".","id":8,"time":1798914971154,"actor":"anonymous"}]}
12	9024103425330546633	1798914971155	anonymous	delete	orders	1	2		{"versions":[{"step":"deleted","subject":"orders","version":1}]}
13	3364038285103172548	1798914971157	anonymous	delete	purged	1	4		{"versions":[{"step":"deleted","subject":"purged","version":1}]}
14	5061573914554199310	1798914971164	anonymous	purge	purged	1	4		{"schemas":[{"context":".","id":4,"hash":"iQvyX07Bk1WaA8B7RIVqrbI+goZOpFZrrIejcHe7J5Q=","basis":5967546147630241301,"purged":true}],"versions":[{"step":"removed","subject":"purged","version":1}]}
15	1387857492816203732	1798914971166	anonymous	delete	:.gone:purged	1	1		{"versions":[{"step":"deleted","subject":":.gone:purged","version":1}]}
16	3131284105790105139	1798914971167	anonymous	purge	:.gone:purged	1	1		{"schemas":[{"context":".gone","id":1,"hash":"AsOoZvI7QkKL6c2OII5gAPFk+eelaiNBvNHPD9yfPq8=","purged":true}],"versions":[{"step":"removed","subject":":.gone:purged","version":1}]}
17	8852722886677989463	1798914971167	anonymous	delete-context	:.gone:	0	0		{"contexts":[{"name":".gone","maxId":1,"deleted":true}]}
18	1370321103817494867	1798914971168	anonymous	set-mode	imported	0	0	IMPORT	{"settings":[{"subject":"imported","mode":"IMPORT"}]}
19	739844262171065965	1798914971170	anonymous	import	imported	7	700		{"contexts":[{"name":".","maxId":700}],"schemas":[{"context":".","id":700,"hash":"2pf9UZnIRNTVfyzssRInF5O4a0u7+6gdKqdI694E/5U=","guid":"DJ4vJIxWoNJLBbq+Mvnr5g==","type":"AVRO"}],"versions":[{"subject":"imported","version":7,"context":".","id":700,"time":1798914971170,"actor":"anonymous"}]}
20	4157480680568944428	1798914971176	anonymous	reserve-ids		0	1000		{"contexts":[{"name":".","maxId":1000}]}
21	8255225923357471941	1798914971177	anonymous	set-config		0	0	{"compatibilityLevel":"FULL"}	{"settings":[{"subject":"","config":{"compatibilityLevel":"FULL"}}]}
22	6951792040427228686	1798914971177	anonymous	set-config	:.staging:	0	0	{"compatibilityLevel":"NONE"}	{"settings":[{"subject":":.staging:","config":{"compatibilityLevel":"NONE"}}]}
23	7857977591941478313	1798914971180	anonymous	set-config	orders	0	0	{"compatibilityLevel":"BACKWARD_TRANSITIVE","normalize":true,"defaultMetadata":{"properties":{"owner":"sales"}}}	{"settings":[{"subject":"orders","config":{"compatibilityLevel":"BACKWARD_TRANSITIVE","normalize":true,"defaultMetadata":{"properties":{"owner":"sales"}}}}]}
24	1378228599138693298	1798914971180	anonymous	set-config	old-orders	0	0	{"alias":"(set)"}	{"settings":[{"subject":"old-orders","config":{"alias":"orders"}}]}
25	5146967139249988954	1798914971181	anonymous	set-mode	money	0	0	READONLY	{"settings":[{"subject":"money","mode":"READONLY"}]}
\.
COPY public.contexts (name, max_id, deleted) FROM stdin;
.staging	1	f
.gone	1	t
.	1000	f
\.
COPY public.head (singleton, revision, token, format) FROM stdin;
1	25	5146967139249988954	1
\.
COPY public.schema_migrations (version, dirty) FROM stdin;
1	f
\.
COPY public.schema_references (context, schema_id, "position", name, subject, version) FROM stdin;
.	2	0	shop.Money	money	1
.	3	0	shop.Money	money	1
.	6	0	money.proto	money.proto	1
.	8	0	address.json	address	1
\.
COPY public.schemas (context, id, hash, basis, guid, type, metadata, rule_set, text) FROM stdin;
.	1	\\xf9e8d9539c4af0dc7b9822c7830b0ef6619090b11cae362093f613986df1ff69	0	\\x3741532c89a437632ae30aa48d215011	AVRO	\N	\N	\\x7b2274797065223a227265636f7264222c226e616d65223a224d6f6e6579222c226e616d657370616365223a2273686f70222c22646f63223a22c39c6ec3af636f646520e29883222c226669656c6473223a5b7b226e616d65223a22616d6f756e74222c2274797065223a7b2274797065223a226279746573222c226c6f676963616c54797065223a22646563696d616c222c22707265636973696f6e223a31302c227363616c65223a327d7d2c7b226e616d65223a2263757272656e6379222c2274797065223a7b2274797065223a22656e756d222c226e616d65223a2243757272656e6379222c2273796d626f6c73223a5b22455552222c22555344225d7d2c2264656661756c74223a22455552222c22616c6961736573223a5b22756e6974225d7d5d7d
.staging	1	\\xf9e8d9539c4af0dc7b9822c7830b0ef6619090b11cae362093f613986df1ff69	0	\\x3741532c89a437632ae30aa48d215011	AVRO	\N	\N	\\x7b2274797065223a227265636f7264222c226e616d65223a224d6f6e6579222c226e616d657370616365223a2273686f70222c22646f63223a22c39c6ec3af636f646520e29883222c226669656c6473223a5b7b226e616d65223a22616d6f756e74222c2274797065223a7b2274797065223a226279746573222c226c6f676963616c54797065223a22646563696d616c222c22707265636973696f6e223a31302c227363616c65223a327d7d2c7b226e616d65223a2263757272656e6379222c2274797065223a7b2274797065223a22656e756d222c226e616d65223a2243757272656e6379222c2273796d626f6c73223a5b22455552222c22555344225d7d2c2264656661756c74223a22455552222c22616c6961736573223a5b22756e6974225d7d5d7d
.	2	\\x5c5847c611d05abbd508a83db610c6405539c808d6ce3b124970ff23ab35abb0	5967546147630241301	\\x652c802105e8581c6b5d70a5e15464cb	AVRO	\N	\N	\\x7b2274797065223a227265636f7264222c226e616d65223a224f72646572222c226669656c6473223a5b7b226e616d65223a22746f74616c222c2274797065223a2273686f702e4d6f6e6579227d5d7d
.	3	\\xc6e5097c5411e658866bd44ba488b2d3c827bbaf8b3df72c5c3da5433c2d178f	5967546147630241301	\\xea28cd1c7961b4ded5f1c64ab7c3d5e3	AVRO	{"tags":{"Order.note":["PII"]},"properties":{"owner":"sales"},"sensitive":["owner"]}	{"migrationRules":[{"name":"up","kind":"TRANSFORM","mode":"UPGRADE","type":"JSONATA","expr":"$","disabled":false}],"domainRules":[{"name":"short","doc":"d","kind":"CONDITION","mode":"WRITE","type":"CEL","tags":["PII"],"params":{"k":"v"},"expr":"size(message.note) < 80","onFailure":"ERROR","disabled":true}]}	\\x7b2274797065223a227265636f7264222c226e616d65223a224f72646572222c226669656c6473223a5b7b226e616d65223a22746f74616c222c2274797065223a2273686f702e4d6f6e6579227d2c7b226e616d65223a226e6f7465222c2274797065223a5b226e756c6c222c22737472696e67225d2c2264656661756c74223a6e756c6c7d2c7b226e616d65223a2272617465222c2274797065223a22646f75626c65222c2264656661756c74223a312e357d5d7d
.	5	\\xeec42f7e4d6505996680a9f78acb72a3aaf6705a8ba3e70dfe04a6f3ddb14eaf	0	\\xbe48420ff056c70177b01d1ceeadb483	PROTOBUF	\N	\N	\\x73796e746178203d202270726f746f33223b0a7061636b6167652073686f703b0a0a6d657373616765204d6f6e6579207b0a2020726573657276656420332c203520746f20373b0a0a2020696e7436342063656e7473203d20313b0a202043757272656e63792063757272656e6379203d20323b0a7d0a0a656e756d2043757272656e6379207b0a2020455552203d20303b0a2020555344203d20313b0a7d0a
.	6	\\xd1a85c7d29ff29a80c70e1a56a1f835bd51f9078a1fe7ebaa9b3c7a3fc81b423	8531892980874048111	\\x6df5d3eeff3659a613e70b1e3941f46c	PROTOBUF	\N	\N	\\x73796e746178203d202270726f746f33223b0a0a696d706f727420226d6f6e65792e70726f746f223b0a696d706f72742022676f6f676c652f70726f746f6275662f74696d657374616d702e70726f746f223b0a0a6f7074696f6e206a6176615f7061636b616765203d202273686f70223b0a0a6d657373616765205061796d656e74207b0a202073686f702e4d6f6e657920746f74616c203d20313b0a2020676f6f676c652e70726f746f6275662e54696d657374616d70206174203d2032205b64657072656361746564203d20747275655d3b0a20206d61703c737472696e672c20696e7433323e20636f756e7473203d20333b0a0a20206f6e656f6620686f77207b0a20202020737472696e672063617264203d20343b0a20202020436173682063617368203d20353b0a20207d0a0a20206d6573736167652043617368207b0a202020206f7074696f6e616c20626f6f6c20636f756e746564203d20313b0a20207d0a7d0a
.	7	\\xf8a9163ea93178abcdfb1778ec12b28793dc54cdfae731daa95010394a4f11a6	0	\\x170be3f833aa3709047d6754f62442c8	JSON	\N	\N	\\x7b2224736368656d61223a22687474703a2f2f6a736f6e2d736368656d612e6f72672f64726166742d30372f736368656d6123222c2274797065223a226f626a656374222c2270726f70657274696573223a7b227a6970223a7b2274797065223a22737472696e67222c227061747465726e223a225e5c5c642b24227d2c22666c6f6f72223a7b2274797065223a226e756d626572222c226d696e696d756d223a302e35307d7d2c227265717569726564223a5b227a6970225d7d
.	8	\\x51eee84549bd610e233fea22bdb63756402a0ce2d8eacbe02d5cd1a73518aa44	-6483369080257334717	\\x88446922913561720fba1ee3466ce8c8	JSON	\N	\N	\\x7b227469746c65223a224b756e646520e29883222c2274797065223a226f626a656374222c2270726f70657274696573223a7b22686f6d65223a7b2224726566223a22616464726573732e6a736f6e227d7d2c226164646974696f6e616c50726f70657274696573223a66616c73657d
.	4	\\x890bf25f4ec193559a03c07b44856aadb23e82864ea4566bac87a37077bb2794	5967546147630241301	\N	\N	\N	\N	\N
.gone	1	\\x02c3a866f23b42428be9cd8e208e6000f164f9e7a56a2341bcd1cf0fdc9f3eaf	0	\N	\N	\N	\N	\N
.	700	\\xda97fd5199c844d4d57f2cecb112271793b86b4bbbfba81d2aa748ebde04ff95	0	\\x0c9e2f248c56a0d24b05babe32f9ebe6	AVRO	\N	\N	\\x7b20227479706522203a2022737472696e6722207d
\.
COPY public.settings (subject, config, mode) FROM stdin;
imported	\N	IMPORT
	{"compatibilityLevel":"FULL"}	
:.staging:	{"compatibilityLevel":"NONE"}	
orders	{"compatibilityLevel":"BACKWARD_TRANSITIVE","normalize":true,"defaultMetadata":{"properties":{"owner":"sales"}}}	
old-orders	{"alias":"orders"}	
money	\N	READONLY
\.
COPY public.versions (subject, version, context, schema_id, deleted, created_at, actor, source) FROM stdin;
money	1	.	1	f	1798914971101	anonymous	\N
:.staging:money	1	.staging	1	f	1798914971108	anonymous	\N
same-money	1	.	1	f	1798914971115	anonymous	\N
orders	2	.	3	f	1798914971122	anonymous	\N
money.proto	1	.	5	f	1798914971134	anonymous	\\x73796e746178203d202270726f746f33223b0a09097061636b6167652073686f703b0a09092f2f2054686520636f6d6d656e74206973206b6570742077697468207468652076657273696f6e2e0a09096d657373616765204d6f6e6579207b20696e7436342063656e7473203d20313b2043757272656e63792063757272656e6379203d20323b20726573657276656420332c203520746f20373b207d0a0909656e756d2043757272656e6379207b20455552203d20303b20555344203d20313b207d
payments	1	.	6	f	1798914971137	anonymous	\\x73796e746178203d202270726f746f33223b0a0909696d706f727420226d6f6e65792e70726f746f223b20696d706f72742022676f6f676c652f70726f746f6275662f74696d657374616d702e70726f746f223b0a09096f7074696f6e206a6176615f7061636b616765203d202273686f70223b0a09096d657373616765205061796d656e74207b0a09090973686f702e4d6f6e657920746f74616c203d20313b20676f6f676c652e70726f746f6275662e54696d657374616d70206174203d2032205b64657072656361746564203d20747275655d3b206d61703c737472696e672c20696e7433323e20636f756e7473203d20333b0a0909096f6e656f6620686f77207b20737472696e672063617264203d20343b20436173682063617368203d20353b207d0a0909096d6573736167652043617368207b206f7074696f6e616c20626f6f6c20636f756e746564203d20313b207d0a09097d
address	1	.	7	f	1798914971153	anonymous	\N
customers	1	.	8	f	1798914971154	anonymous	\N
orders	1	.	2	t	1798914971116	anonymous	\N
imported	7	.	700	f	1798914971170	anonymous	\N
\.
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (revision);
ALTER TABLE ONLY public.contexts
    ADD CONSTRAINT contexts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.head
    ADD CONSTRAINT head_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.schema_references
    ADD CONSTRAINT schema_references_pkey PRIMARY KEY (context, schema_id, "position");
ALTER TABLE ONLY public.schemas
    ADD CONSTRAINT schemas_pkey PRIMARY KEY (context, id);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (subject, version);
CREATE TRIGGER contexts_keep_their_marks BEFORE UPDATE ON public.contexts FOR EACH ROW WHEN (((new.name <> old.name) OR (new.max_id < old.max_id))) EXECUTE FUNCTION public.refuse_id_reuse();
CREATE TRIGGER contexts_keep_their_rows BEFORE DELETE OR TRUNCATE ON public.contexts FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_id_reuse();
CREATE TRIGGER schemas_keep_their_ids BEFORE DELETE ON public.schemas FOR EACH ROW EXECUTE FUNCTION public.refuse_id_reuse();
CREATE TRIGGER schemas_keep_their_meaning BEFORE UPDATE ON public.schemas FOR EACH ROW WHEN (((new.context <> old.context) OR (new.id <> old.id) OR (new.hash <> old.hash) OR (new.text <> old.text))) EXECUTE FUNCTION public.refuse_id_reuse();
CREATE TRIGGER schemas_keep_their_rows BEFORE TRUNCATE ON public.schemas FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_id_reuse();
ALTER TABLE ONLY public.schema_references
    ADD CONSTRAINT schema_references_context_schema_id_fkey FOREIGN KEY (context, schema_id) REFERENCES public.schemas(context, id);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_context_schema_id_fkey FOREIGN KEY (context, schema_id) REFERENCES public.schemas(context, id);
