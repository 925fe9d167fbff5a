BEGIN TRANSACTION;
CREATE TABLE changes (
	id BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	edit TEXT, 
	user_key TEXT, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "changes" VALUES(1,'put','{"item_id":"added","name":"Añejo","attributes":{"f0":["new"]},"details":{"description":"Aged."}}',NULL,1.79891542219230794906e+09);
INSERT INTO "changes" VALUES(2,'hide','{"item_id":"i1","hidden":true}',NULL,1.79891542220082807537e+09);
INSERT INTO "changes" VALUES(3,'delete','{"item_id":"i2"}',NULL,1.79891542220670914648e+09);
INSERT INTO "changes" VALUES(4,'erase',NULL,'d5282183bab5247778a0acfb286a635f',1.79891542221061873432e+09);
CREATE TABLE earmark_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT earmark_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "earmark_version" VALUES('0001');
CREATE TABLE identity (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "identity" VALUES('0e812fd055ac14eea1d465e5a2f78423');
CREATE TABLE interactions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_key TEXT, 
	user_id TEXT, 
	item_id TEXT NOT NULL, 
	weight DOUBLE NOT NULL, 
	source TEXT NOT NULL, 
	created_at DOUBLE NOT NULL
);
INSERT INTO "interactions" VALUES(1,'d17817977d18337b6b994778a709cb07','u0','added',2.0,'posted',1.7989154222172031403e+09);
INSERT INTO "interactions" VALUES(2,'d17817977d18337b6b994778a709cb07','u0','i7',1.0,'accepted',1.7989154222261581421e+09);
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
INSERT INTO "sessions" VALUES('1a2d7b6f80ba0e87c9028d20f7443bf566724ec9cd6','default',1,'accepted',2,1,'recommend',NULL,1.79891542222253322594e+09,1.7989154222261581421e+09,'c97d22b1021ad697820ac7ac05297b5ebb928fb450ff1d7c844d677ee9def980','d17817977d18337b6b994778a709cb07','{"user_id":"u0","max_turns":1,"k":2}','[[["added",2.0]],true]','{"confirmed_attributes":[],"rejected_attributes":[],"rejected_items":[]}');
INSERT INTO "sessions" VALUES('1a2d7b6f815daa834f154ec8d166c14105b1aeddd0a','default',0,'exhausted',2,1,'recommend',NULL,1.79891542222992014887e+09,1.79891542223237085344e+09,'c97d22b1021ad697820ac7ac05297b5ebb928fb450ff1d7c844d677ee9def980',NULL,'{"max_turns":1,"k":2,"learn":false}',NULL,NULL);
INSERT INTO "sessions" VALUES('1a2d7b6f81ac5582b498bbc54d4369f2891ce03d915','default',1,'active',5,2,'recommend',NULL,1.79891542223616409303e+09,1.79891542233269762993e+09,'c97d22b1021ad697820ac7ac05297b5ebb928fb450ff1d7c844d677ee9def980','d17817977d18337b6b994778a709cb07','{"user_id":"u0","attributes":["f1:v0"],"exclude_items":["i3"],"k":2}','[[["added",2.0],["i7",1.0]],true]',NULL);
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
INSERT INTO "turns" VALUES('1a2d7b6f80ba0e87c9028d20f7443bf566724ec9cd6',1,'default',1.79891542222253322594e+09,NULL,NULL,NULL,NULL,NULL,'{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}},{"id":"i4","name":"Item 4","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d7b6f80ba0e87c9028d20f7443bf566724ec9cd6',2,'default',1.7989154222261581421e+09,'recommend',NULL,'accept',NULL,'{"type":"accept","item_id":"i7"}','{"turn":2,"turns_left":0,"status":"accepted","message":"Item 7 it is. Enjoy!","action":null,"accepted":{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}}}');
INSERT INTO "turns" VALUES('1a2d7b6f815daa834f154ec8d166c14105b1aeddd0a',1,'default',1.79891542222992014887e+09,NULL,NULL,NULL,NULL,NULL,'{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i23","name":"Item 23","matches":[],"misses":[],"details":{}},{"id":"i4","name":"Item 4","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d7b6f815daa834f154ec8d166c14105b1aeddd0a',2,'default',1.79891542223237085344e+09,NULL,NULL,NULL,NULL,'{"type":"reject"}','{"turn":2,"turns_left":0,"status":"exhausted","message":"We have run out of turns. You can undo your last answer or start again.","action":null}');
INSERT INTO "turns" VALUES('1a2d7b6f81ac5582b498bbc54d4369f2891ce03d915',1,'default',1.79891542223616409303e+09,NULL,NULL,NULL,NULL,NULL,'{"turn":1,"turns_left":14,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i6","name":"Item 6","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d7b6f81ac5582b498bbc54d4369f2891ce03d915',2,'default',1.79891542223819971089e+09,'recommend',NULL,'reject',NULL,'{"type":"reject"}','{"turn":2,"turns_left":13,"status":"active","message":"Let''s keep looking. How about one of these?","action":{"type":"recommend","items":[{"id":"i22","name":"Item 22","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i25","name":"Item 25","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d7b6f81ac5582b498bbc54d4369f2891ce03d915',3,'default',1.79891542224071931833e+09,'recommend',NULL,'undo',NULL,'{"type":"undo"}','{"turn":3,"turns_left":14,"status":"active","message":"One step back. How about one of these?","action":{"type":"recommend","items":[{"id":"i6","name":"Item 6","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO "turns" VALUES('1a2d7b6f81ac5582b498bbc54d4369f2891ce03d915',4,'default',1.79891542232858514787e+09,'recommend',NULL,'text','zork','{"type":"text","text":"zork"}','{"turn":4,"turns_left":14,"status":"active","message":"I did not understand that. Say “the first one” or “none of these”, or something like “f0 v0” or “no f1 v0”. How about one of these?","action":{"type":"recommend","items":[{"id":"i6","name":"Item 6","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}}]},"understood":{"replies":[],"ignored":["zork"]}}');
INSERT INTO "turns" VALUES('1a2d7b6f81ac5582b498bbc54d4369f2891ce03d915',5,'default',1.79891542233269762993e+09,'recommend',NULL,'tell',NULL,'{"type":"tell","want":[],"avoid":["f0:v2"],"ranges":{},"forget":[]}','{"turn":5,"turns_left":13,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i22","name":"Item 22","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i25","name":"Item 25","matches":["f1:v0"],"misses":[],"details":{}}]}}');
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
