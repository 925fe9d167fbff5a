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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.changes (
    id bigint NOT NULL,
    kind text NOT NULL,
    edit text,
    user_key text,
    created_at double precision NOT NULL
);
CREATE TABLE public.earmark_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.identity (
    id text NOT NULL
);
CREATE TABLE public.interactions (
    id bigint NOT NULL,
    user_key text,
    user_id text,
    item_id text NOT NULL,
    weight double precision NOT NULL,
    source text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.interactions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.interactions_id_seq OWNED BY public.interactions.id;
CREATE TABLE public.sessions (
    key text NOT NULL,
    model text NOT NULL,
    learn boolean NOT NULL,
    status text NOT NULL,
    turn integer NOT NULL,
    actions integer NOT NULL,
    last_action text,
    last_subject text,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    bundle text NOT NULL,
    user_key text,
    opening text NOT NULL,
    history text,
    summary text
);
CREATE TABLE public.turns (
    session text NOT NULL,
    turn integer NOT NULL,
    model text NOT NULL,
    created_at double precision NOT NULL,
    answered text,
    subject text,
    reply_type text,
    unread text,
    reply text,
    said text NOT NULL
);
ALTER TABLE ONLY public.interactions ALTER COLUMN id SET DEFAULT nextval('public.interactions_id_seq'::regclass);
INSERT INTO public.changes VALUES (1, 'put', '{"item_id":"added","name":"Añejo","attributes":{"f0":["new"]},"details":{"description":"Aged."}}', NULL, 1798915423.9608262);
INSERT INTO public.changes VALUES (2, 'hide', '{"item_id":"i1","hidden":true}', NULL, 1798915423.97101);
INSERT INTO public.changes VALUES (3, 'delete', '{"item_id":"i2"}', NULL, 1798915423.9784372);
INSERT INTO public.changes VALUES (4, 'erase', NULL, '8afc32bd64440b7b29c25bb63ff94221', 1798915423.982933);
INSERT INTO public.earmark_version VALUES ('0001');
INSERT INTO public.identity VALUES ('568c7095ad07d4ad258db333dc628844');
INSERT INTO public.interactions VALUES (1, 'd2f79cdf95bfc143a3a05a3cc8ad6eb9', 'u0', 'added', 2, 'posted', 1798915423.9911785);
INSERT INTO public.interactions VALUES (2, 'd2f79cdf95bfc143a3a05a3cc8ad6eb9', 'u0', 'i7', 1, 'accepted', 1798915424.0041063);
INSERT INTO public.sessions VALUES ('1a2d7b6fef9fdcd4b58d880feb88a4d9f261fc3cea8', 'default', true, 'accepted', 2, 1, 'recommend', NULL, 1798915423.999862, 1798915424.0041063, 'c97d22b1021ad697820ac7ac05297b5ebb928fb450ff1d7c844d677ee9def980', 'd2f79cdf95bfc143a3a05a3cc8ad6eb9', '{"user_id":"u0","max_turns":1,"k":2}', '[[["added",2.0]],true]', '{"confirmed_attributes":[],"rejected_attributes":[],"rejected_items":[]}');
INSERT INTO public.sessions VALUES ('1a2d7b6ff06c19f2be793ab4c4316a10f43f3ae641b', 'default', false, 'exhausted', 2, 1, 'recommend', NULL, 1798915424.007405, 1798915424.0097435, 'c97d22b1021ad697820ac7ac05297b5ebb928fb450ff1d7c844d677ee9def980', NULL, '{"max_turns":1,"k":2,"learn":false}', NULL, NULL);
INSERT INTO public.sessions VALUES ('1a2d7b6ff0b5b81789468c867dccd91bcd1740eb1fd', 'default', true, 'active', 5, 2, 'recommend', NULL, 1798915424.0212815, 1798915424.0907066, 'c97d22b1021ad697820ac7ac05297b5ebb928fb450ff1d7c844d677ee9def980', 'd2f79cdf95bfc143a3a05a3cc8ad6eb9', '{"user_id":"u0","attributes":["f1:v0"],"exclude_items":["i3"],"k":2}', '[[["added",2.0],["i7",1.0]],true]', NULL);
INSERT INTO public.turns VALUES ('1a2d7b6fef9fdcd4b58d880feb88a4d9f261fc3cea8', 1, 'default', 1798915423.999862, NULL, NULL, NULL, NULL, NULL, '{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}},{"id":"i4","name":"Item 4","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d7b6fef9fdcd4b58d880feb88a4d9f261fc3cea8', 2, 'default', 1798915424.0041063, 'recommend', NULL, 'accept', NULL, '{"type":"accept","item_id":"i7"}', '{"turn":2,"turns_left":0,"status":"accepted","message":"Item 7 it is. Enjoy!","action":null,"accepted":{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}}}');
INSERT INTO public.turns VALUES ('1a2d7b6ff06c19f2be793ab4c4316a10f43f3ae641b', 1, 'default', 1798915424.007405, NULL, NULL, NULL, NULL, NULL, '{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i23","name":"Item 23","matches":[],"misses":[],"details":{}},{"id":"i4","name":"Item 4","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d7b6ff06c19f2be793ab4c4316a10f43f3ae641b', 2, 'default', 1798915424.0097435, NULL, NULL, NULL, NULL, '{"type":"reject"}', '{"turn":2,"turns_left":0,"status":"exhausted","message":"We have run out of turns. You can undo your last answer or start again.","action":null}');
INSERT INTO public.turns VALUES ('1a2d7b6ff0b5b81789468c867dccd91bcd1740eb1fd', 1, 'default', 1798915424.0212815, NULL, NULL, NULL, NULL, NULL, '{"turn":1,"turns_left":14,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i6","name":"Item 6","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d7b6ff0b5b81789468c867dccd91bcd1740eb1fd', 2, 'default', 1798915424.024866, 'recommend', NULL, 'reject', NULL, '{"type":"reject"}', '{"turn":2,"turns_left":13,"status":"active","message":"Let''s keep looking. How about one of these?","action":{"type":"recommend","items":[{"id":"i22","name":"Item 22","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i25","name":"Item 25","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d7b6ff0b5b81789468c867dccd91bcd1740eb1fd', 3, 'default', 1798915424.0273547, 'recommend', NULL, 'undo', NULL, '{"type":"undo"}', '{"turn":3,"turns_left":14,"status":"active","message":"One step back. How about one of these?","action":{"type":"recommend","items":[{"id":"i6","name":"Item 6","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d7b6ff0b5b81789468c867dccd91bcd1740eb1fd', 4, 'default', 1798915424.0866215, 'recommend', NULL, 'text', 'zork', '{"type":"text","text":"zork"}', '{"turn":4,"turns_left":14,"status":"active","message":"I did not understand that. Say “the first one” or “none of these”, or something like “f0 v0” or “no f1 v0”. How about one of these?","action":{"type":"recommend","items":[{"id":"i6","name":"Item 6","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}}]},"understood":{"replies":[],"ignored":["zork"]}}');
INSERT INTO public.turns VALUES ('1a2d7b6ff0b5b81789468c867dccd91bcd1740eb1fd', 5, 'default', 1798915424.0907066, 'recommend', NULL, 'tell', NULL, '{"type":"tell","want":[],"avoid":["f0:v2"],"ranges":{},"forget":[]}', '{"turn":5,"turns_left":13,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i22","name":"Item 22","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i25","name":"Item 25","matches":["f1:v0"],"misses":[],"details":{}}]}}');
SELECT pg_catalog.setval('public.interactions_id_seq', 2, true);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.earmark_version
    ADD CONSTRAINT earmark_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.identity
    ADD CONSTRAINT identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (session, turn);
CREATE INDEX changes_by_user ON public.changes USING btree (user_key, id) WHERE (user_key IS NOT NULL);
CREATE INDEX interactions_by_user ON public.interactions USING btree (user_key, id) WHERE (user_key IS NOT NULL);
CREATE INDEX sessions_by_bundle ON public.sessions USING btree (bundle);
CREATE INDEX sessions_by_time ON public.sessions USING btree (created_at);
CREATE INDEX sessions_by_user ON public.sessions USING btree (user_key) WHERE (user_key IS NOT NULL);
CREATE INDEX turns_by_subject ON public.turns USING btree (subject, model, reply_type, created_at) WHERE (subject IS NOT NULL);
CREATE INDEX turns_unread ON public.turns USING btree (created_at, model) WHERE (unread IS NOT NULL);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_session_fkey FOREIGN KEY (session) REFERENCES public.sessions(key) ON DELETE CASCADE;
