BEGIN TRANSACTION;
CREATE TABLE changes (
	id BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	edit TEXT, 
	user_key TEXT, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "changes" VALUES(1,'put','{"item_id":"added","name":"Añejo","attributes":{"f0":["new"]},"details":{"description":"Aged."}}',NULL,1.79890663569836807252e+09);
INSERT INTO "changes" VALUES(2,'hide','{"item_id":"i1","hidden":true}',NULL,1.79890663572197771072e+09);
INSERT INTO "changes" VALUES(3,'delete','{"item_id":"i2"}',NULL,1.79890663573693537716e+09);
INSERT INTO "changes" VALUES(4,'erase',NULL,'5de6fdf43ce297e08f487f32ef84c985',1.79890663590443134305e+09);
CREATE TABLE earmark_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT earmark_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "earmark_version" VALUES('0001');
CREATE TABLE identity (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "identity" VALUES('eadd553eb360dd3940cbcef3962fcf7a');
CREATE TABLE interactions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_key TEXT, 
	user_id TEXT, 
	item_id TEXT NOT NULL, 
	weight DOUBLE NOT NULL, 
	source TEXT NOT NULL, 
	created_at DOUBLE NOT NULL
);
INSERT INTO "interactions" VALUES(1,'a9d13785ace52d3228e2f8142f5d612f','u0','added',2.0,'posted',1.79890663592086768153e+09);
INSERT INTO "interactions" VALUES(2,'a9d13785ace52d3228e2f8142f5d612f','u0','i7',1.0,'accepted',1.79890663594076228139e+09);
CREATE TABLE sessions (
	"key" TEXT NOT NULL, 
	model TEXT NOT NULL, 
	learn BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	turn INTEGER NOT NULL, 
	actions INTEGER NOT NULL, 
	last_action TEXT, 
	last_subject TEXT, 
	created_at DOUBLE NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	bundle TEXT NOT NULL, 
	user_key TEXT, 
	opening TEXT NOT NULL, 
	history TEXT, 
	summary TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "sessions" VALUES('1a2d730e695e12c537ab75c6f33b6788f740371de67','default',1,'accepted',2,1,'recommend',NULL,1.79890663592892384526e+09,1.79890663594076228139e+09,'4739673d1fbfc8fcb3852c1ddecf0210df1a5b144329c6c1489ba9cf1d4d9821','a9d13785ace52d3228e2f8142f5d612f','{"user_id":"u0","max_turns":1,"k":2}','[[["added",2.0]],true]','{"confirmed_attributes":[],"rejected_attributes":[],"rejected_items":[]}');
INSERT INTO "sessions" VALUES('1a2d730e6ad835fedd550fe67f12cb2e4326d0cece4','default',0,'exhausted',2,1,'recommend',NULL,1.79890663595032477377e+09,1.79890663595310258864e+09,'4739673d1fbfc8fcb3852c1ddecf0210df1a5b144329c6c1489ba9cf1d4d9821',NULL,'{"max_turns":1,"k":2,"learn":false}',NULL,NULL);
INSERT INTO "sessions" VALUES('1a2d730e6b937085b87615c5df8b379e41c5a8b0c4a','default',1,'active',5,2,'choose','f0',1.79890663596837162971e+09,1.79890663611096334462e+09,'4739673d1fbfc8fcb3852c1ddecf0210df1a5b144329c6c1489ba9cf1d4d9821','a9d13785ace52d3228e2f8142f5d612f','{"user_id":"u0","attributes":["f1:v0"],"exclude_items":["i3"],"k":2}','[[["added",2.0],["i7",1.0]],true]',NULL);
CREATE TABLE turns (
	session TEXT NOT NULL, 
	turn INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	answered TEXT, 
	subject TEXT, 
	reply_type TEXT, 
	unread TEXT, 
	reply TEXT, 
	said TEXT NOT NULL, 
	PRIMARY KEY (session, turn), 
	FOREIGN KEY(session) REFERENCES sessions ("key") ON DELETE CASCADE
);
INSERT INTO "turns" VALUES('1a2d730e695e12c537ab75c6f33b6788f740371de67',1,'default',1.79890663592892384526e+09,NULL,NULL,NULL,NULL,NULL,'{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}},{"id":"i38","name":"Item 38","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d730e695e12c537ab75c6f33b6788f740371de67',2,'default',1.79890663594076228139e+09,'recommend',NULL,'accept',NULL,'{"type":"accept","item_id":"i7"}','{"turn":2,"turns_left":0,"status":"accepted","message":"Item 7 it is. Enjoy!","action":null,"accepted":{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}}}');
INSERT INTO "turns" VALUES('1a2d730e6ad835fedd550fe67f12cb2e4326d0cece4',1,'default',1.79890663595032477377e+09,NULL,NULL,NULL,NULL,NULL,'{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}},{"id":"i4","name":"Item 4","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d730e6ad835fedd550fe67f12cb2e4326d0cece4',2,'default',1.79890663595310258864e+09,NULL,NULL,NULL,NULL,'{"type":"reject"}','{"turn":2,"turns_left":0,"status":"exhausted","message":"We have run out of turns. You can undo your last answer or start again.","action":null}');
INSERT INTO "turns" VALUES('1a2d730e6b937085b87615c5df8b379e41c5a8b0c4a',1,'default',1.79890663596837162971e+09,NULL,NULL,NULL,NULL,NULL,'{"turn":1,"turns_left":14,"status":"active","message":"Which of these would you like for the f1? Pick any that fit.","action":{"type":"choose","facet":"f1","options":[{"id":"f1:v3","facet":"f1","value":"v3","count":6},{"id":"f1:v2","facet":"f1","value":"v2","count":5},{"id":"f1:v1","facet":"f1","value":"v1","count":4},{"id":"f1:v4","facet":"f1","value":"v4","count":3}]}}');
INSERT INTO "turns" VALUES('1a2d730e6b937085b87615c5df8b379e41c5a8b0c4a',2,'default',1.79890663597843837736e+09,'choose','f1','choose',NULL,'{"type":"choose","attributes":[]}','{"turn":2,"turns_left":13,"status":"active","message":"All right. How about one of these?","action":{"type":"recommend","items":[{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i22","name":"Item 22","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d730e6b937085b87615c5df8b379e41c5a8b0c4a',3,'default',1.79890663598655843732e+09,'recommend',NULL,'undo',NULL,'{"type":"undo"}','{"turn":3,"turns_left":14,"status":"active","message":"One step back. Which of these would you like for the f1? Pick any that fit.","action":{"type":"choose","facet":"f1","options":[{"id":"f1:v3","facet":"f1","value":"v3","count":6},{"id":"f1:v2","facet":"f1","value":"v2","count":5},{"id":"f1:v1","facet":"f1","value":"v1","count":4},{"id":"f1:v4","facet":"f1","value":"v4","count":3}]}}');
INSERT INTO "turns" VALUES('1a2d730e6b937085b87615c5df8b379e41c5a8b0c4a',4,'default',1.7989066361026184559e+09,'choose','f1','text','zork','{"type":"text","text":"zork"}','{"turn":4,"turns_left":14,"status":"active","message":"I did not understand that. Name an option, such as “f1 v3”, or say “none of these” or “skip”. Which of these would you like for the f1? Pick any that fit.","action":{"type":"choose","facet":"f1","options":[{"id":"f1:v3","facet":"f1","value":"v3","count":6},{"id":"f1:v2","facet":"f1","value":"v2","count":5},{"id":"f1:v1","facet":"f1","value":"v1","count":4},{"id":"f1:v4","facet":"f1","value":"v4","count":3}]},"understood":{"replies":[],"ignored":["zork"]}}');
INSERT INTO "turns" VALUES('1a2d730e6b937085b87615c5df8b379e41c5a8b0c4a',5,'default',1.79890663611096334462e+09,'choose','f1','tell',NULL,'{"type":"tell","want":[],"avoid":["f0:v2"],"ranges":{},"forget":[]}','{"turn":5,"turns_left":13,"status":"active","message":"Which f0 would you like?","action":{"type":"choose","facet":"f0","options":[{"id":"f0:v1","facet":"f0","value":"v1","count":4},{"id":"f0:v3","facet":"f0","value":"v3","count":3},{"id":"f0:v0","facet":"f0","value":"v0","count":4}]}}');
CREATE INDEX sessions_by_time ON sessions (created_at);
CREATE INDEX sessions_by_bundle ON sessions (bundle);
CREATE INDEX sessions_by_user ON sessions (user_key) WHERE user_key IS NOT NULL;
CREATE INDEX turns_by_subject ON turns (subject, model, reply_type, created_at) WHERE subject IS NOT NULL;
CREATE INDEX turns_unread ON turns (created_at, model) WHERE unread IS NOT NULL;
CREATE INDEX interactions_by_user ON interactions (user_key, id) WHERE user_key IS NOT NULL;
CREATE INDEX changes_by_user ON changes (user_key, id) WHERE user_key IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('interactions',2);
COMMIT;
