"""Creates the topics that the FILTERD_* variables name, once the broker answers."""

from confluent_kafka.admin import AdminClient, NewTopic

from filterd.settings import load_settings

PARTITIONS = 6

settings = load_settings()
admin = AdminClient({"bootstrap.servers": settings.brokers, "log_level": 0})
present = admin.list_topics(timeout=120).topics
wanted = [NewTopic(name, PARTITIONS) for name in settings.topics]
if settings.feedback_topic:
    wanted.append(NewTopic(settings.feedback_topic, 1, config={"cleanup.policy": "compact"}))
for topic in wanted:
    if topic.topic not in present:
        admin.create_topics([topic])[topic.topic].result()
        print(f"Created {topic.topic}.")
