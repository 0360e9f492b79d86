<!-- Names the jars of the Cassandra peer. The server's own dependencies include the Java driver. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cleave.bench</groupId>
  <artifactId>cassandra-peer</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>5.0.6</version>
    </dependency>
  </dependencies>
</project>
